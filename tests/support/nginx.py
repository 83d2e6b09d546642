"""A real nginx on loopback, with the configuration that the manual gives."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from support.waiting import eventually

GUIDE = (Path(__file__).parents[2] / "docs" / "server.md").read_text(encoding="utf-8")
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


@contextmanager
def nginx(folder, *, port, upstream_port):
    """Only the ports and the certificate's place differ from the manual."""
    folder.mkdir()
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert"
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    site = re.search(r"```nginx\n(.*?)```", GUIDE, re.DOTALL)[1]
    for written, here in {
        "listen 443": f"listen 127.0.0.1:{port}",
        ":5006": f":{upstream_port}",
        "/etc/ssl/certs/lab.pem": "cert",
        "/etc/ssl/private/lab.key": "key",
    }.items():
        assert written in site
        site = site.replace(written, here)
    paths = "".join(f"{kind}_temp_path {kind};" for kind in _TEMPORARY)
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; events {}\n"
        f"http {{ access_log access.log; {paths}\n{site} }}"
    )
    command = [NGINX, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]
    with subprocess.Popen(command) as process:
        try:
            eventually(lambda: (folder / "pid").exists() or process.poll() is not None)
            assert process.poll() is None, (folder / "error.log").read_text()
            yield
        finally:
            process.kill()
