"""Plain data, and the Protocols between the other packages. It imports none of them."""

VERSION = "0.2.0"
