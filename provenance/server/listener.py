"""Taking the port. It imports nothing heavy, so that a port in use is reported at once."""

import errno
import ipaddress
import os
import socket

from provenance.errors import ProvenanceError


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        # Resolving first refuses an empty host, which `bind` would take to mean every interface.
        listener = socket.create_server(socket.getaddrinfo(host, port, family)[0][4], family=family)
    except (socket.gaierror, UnicodeError) as error:
        raise ProvenanceError(f'There is no host "{host}"; give --host an address of this machine.') from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ProvenanceError(f"Port {port} is in use; stop what holds it, or choose another --port.") from error
        raise ProvenanceError(
            f"Cannot listen on {host}, port {port} ({os.strerror(error.errno or 0)}); choose another --host or --port."
        ) from error
    # asyncio sets this only on sockets of its own making. Without it each small write can wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def base_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}/v1" if ":" in host else f"http://{host}:{port}/v1"


def is_loopback(listener: socket.socket) -> bool:
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback
