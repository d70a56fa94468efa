"""The environment variables by which a child process reaches the network as the bot does."""

PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy")
CERTIFICATES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
NETWORK = (*PROXIES, "NO_PROXY", "no_proxy", *CERTIFICATES)
