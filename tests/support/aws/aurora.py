"""Aurora's sign-in in front of a real Postgres: TLS, IAM tokens, and the owner's password."""

import selectors
import socket
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress
from urllib.parse import parse_qsl

import psycopg
from psycopg.conninfo import conninfo_to_dict
from werkzeug.serving import load_ssl_context

OWNER, PASSWORD = "whyledger_owner", "the-owner's password"
ASK_FOR_TLS, ASK_FOR_PASSWORD = struct.pack("!ii", 8, 80877103), b"R" + struct.pack("!ii", 8, 3)


def create_database(postgres, name):
    """As Aurora hands it over: its owner is no superuser, but may use pgvector and `rds_iam`."""
    with psycopg.connect(postgres.url(), autocommit=True) as admin:
        admin.execute(f"CREATE ROLE rds_iam; CREATE ROLE {OWNER} LOGIN CREATEROLE")
        admin.execute(f"GRANT rds_iam TO {OWNER} WITH ADMIN TRUE, INHERIT FALSE")
        admin.execute(f"GRANT pg_signal_backend TO {OWNER}")
        admin.execute(f"CREATE DATABASE {name} OWNER {OWNER}")
    with psycopg.connect(postgres.url(name), autocommit=True) as admin:
        admin.execute("CREATE EXTENSION vector")


@contextmanager
def sign_in(postgres, on_token, certificate, key):
    """Yield a loopback port. `on_token(access key, database user)` hears of each IAM sign-in."""
    real, tls = conninfo_to_dict(postgres.url()), load_ssl_context(certificate, key)

    def admit(client):
        startup = _message(client)
        fields = startup[8:].decode().split("\0")
        user = fields[fields.index("user") + 1]
        client.sendall(ASK_FOR_PASSWORD)
        client.recv(1)
        password = _message(client)[4:-1].decode()
        address, _, query = password.partition("/?")
        token = dict(parse_qsl(query))
        by_token = user != OWNER or _owner_has_joined_an_iam_role(postgres)
        if (
            by_token
            and token.get("DBUser") == user
            and address == "{}:{}".format(*gate.server_address)
        ):
            on_token(token["X-Amz-Credential"].partition("/")[0], user)
        elif by_token or password != PASSWORD:
            return
        with socket.socket(socket.AF_UNIX) as server:
            server.connect(f"{real['host']}/.s.PGSQL.{real['port']}")
            server.sendall(startup)
            _relay(client, server)

    def connection(plain, *_):
        plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if _message(plain) == ASK_FOR_TLS:
            plain.sendall(b"S")
            with suppress(OSError), tls.wrap_socket(plain, server_side=True) as client:
                admit(client)

    gate = socketserver.ThreadingTCPServer(("127.0.0.1", 0), connection)
    gate.daemon_threads = True
    threading.Thread(target=gate.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield gate.server_address[1]
    finally:
        gate.shutdown()
        gate.server_close()


def _owner_has_joined_an_iam_role(postgres):
    with psycopg.connect(postgres.url()) as admin:
        joined = """SELECT FROM pg_auth_members mine JOIN pg_auth_members theirs
                    ON theirs.member = mine.roleid AND theirs.roleid = 'rds_iam'::regrole
                    WHERE mine.member = %s::regrole"""
        return admin.execute(joined, (OWNER,)).rowcount > 0


def _message(client):
    length = client.recv(4)
    return length + client.recv(int.from_bytes(length) - 4)


def _relay(one, other):
    with selectors.DefaultSelector() as selector:
        selector.register(one, selectors.EVENT_READ, other)
        selector.register(other, selectors.EVENT_READ, one)
        while True:
            for ready, _ in selector.select():
                if not (data := ready.fileobj.recv(65536)):
                    return
                ready.data.sendall(data)
