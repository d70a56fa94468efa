"""A real IRCv3 server."""

import contextlib
import socket

from .connection import Connection
from .ircd import Ircd, free_port
from .processes import program

MODULES = """
    banexception botmode callerid cap chghost ircv3 ircv3_accounttag ircv3_batch ircv3_capnotify
    ircv3_chghost ircv3_ctctags ircv3_echomessage ircv3_labeledresponse ircv3_msgid
    ircv3_servertime muteban namesx samode services_account spanningtree uhnames
"""
CONFIG = """\
<server name="irc.test" description="Test server" network="Test" id="001">
<admin name="Test" nick="oper" email="admin@irc.test">
<path datadir="{directory}" logdir="{directory}" runtimedir="{directory}">
<bind address="127.0.0.1" port="{port}" type="clients">
<bind address="127.0.0.1" port="{link_port}" type="servers">
<dns server="127.0.0.1">
<connect allow="*" resolvehostnames="no" useident="no" maxchans="5000" limit="5000"
         localmax="5000" globalmax="5000" maxconnwarn="no" {limits}>
<limits maxnick="31" maxident="20">
<performance clonesonconnect="no">
<class name="all" commands="*" privs="*" usermodes="*" chanmodes="*">
<type name="oper" classes="all">
<oper name="oper" password="oper" host="*@*" type="oper">
<link name="services.test" ipaddr="127.0.0.1" port="{link_port}" sendpass="link" recvpass="link">
<uline server="services.test" silent="yes">
"""
SHIPPED_LIMITS = 'threshold="10" commandrate="1000" fakelag="yes" recvq="10K"'
NO_LIMITS = 'threshold="1000000" commandrate="1000000000" recvq="10M" hardsendq="10M"'


class Inspircd(Ircd):
    """InspIRCd 3, with message tags, accounts, batches, echoes, labels, bot mode and STATUSMSG.

    It admits new connections once a second, so each person takes up to that long to arrive.
    """

    _mode_command = "SAMODE"

    def login(self, nick, account):
        """Logs someone into an account, or out with "", as a services server would."""
        sock = socket.create_connection(("127.0.0.1", self._link_port))
        with contextlib.closing(Connection(sock, lambda *_: None)) as link:
            link.send("CAPAB START 1205")
            link.find(lambda m: m.command == "CAPAB" and m.text == "END")
            link.send("CAPAB END")
            link.exchange("SERVER services.test link 0 002 :Services", _is("SERVER"))
            link.exchange(":002 BURST", _is("ENDBURST"))
            link.send(":002 ENDBURST")
            uids = {m.params[2]: m.params[0] for m in link.messages if m.command == "UID"}
            link.send(f":002 METADATA {uids[nick]} accountname :{account}")
            link.exchange(":002 PING 001", _is("PONG"))
            link.send("ERROR :Done")
            link.find(lambda m: False)

    def _configure(self, directory):
        self._link_port = free_port()
        text = CONFIG.format(
            directory=directory,
            port=self.port,
            link_port=self._link_port,
            limits=SHIPPED_LIMITS if self.flood_limits else NO_LIMITS,
        )
        config = directory / "inspircd.conf"
        config.write_text(text + "".join(f'<module name="{name}">\n' for name in MODULES.split()))
        return [program("inspircd"), "--nofork", "--nopid", "--runasroot", f"--config={config}"]


def _is(command):
    return lambda message: message.command == command
