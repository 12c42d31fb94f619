"""TLS in front of a local port, for libraries that insist on https."""

import select
import socket
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager

SELF_SIGN = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    " -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem"
)


@contextmanager
def tls_proxy(folder, port):
    """Yields the proxy's `host:port`, and the certificate that its clients must trust."""
    subprocess.run(SELF_SIGN.split(), cwd=folder, check=True, capture_output=True)
    certificate = folder / "certificate.pem"
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, folder / "key.pem")

    def relay(connection, *_):
        with (
            context.wrap_socket(connection, server_side=True) as client,
            socket.create_connection(("127.0.0.1", port)) as service,
        ):
            _copy_both_ways(client, service)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        try:
            yield f"127.0.0.1:{proxy.server_address[1]}", certificate
        finally:
            proxy.shutdown()


def _copy_both_ways(client, service):
    other = {client: service, service: client}
    while True:
        for source in select.select(list(other), [], [])[0]:
            # Read more than a whole TLS record: select cannot see data left in the TLS buffer.
            if not (data := source.recv(1 << 16)):
                return
            other[source].sendall(data)
