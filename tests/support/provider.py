"""An OpenID Connect provider on loopback, which can be told to issue faulty tokens."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT, SECRET = "silversmith", "a secret of this test"


def new_key():
    return RSAKey.generate_key(2048, {"kid": "only"})


class Provider(ThreadingHTTPServer):
    """Signs in whoever comes as `claims["sub"]`. `claims` and `sign` override what is right."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key, self.requests = new_key(), {}
        self.behave()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def behave(self, sign=None, **claims):
        self.claims = claims
        self.sign = sign or (lambda claims: signed(claims, self.key))


def signed(claims, key):
    return jwt.encode({"alg": "RS256", "kid": "only"}, claims, key)


def unsigned(claims):
    return ".".join(_base64(json.dumps(part).encode()) for part in ({"alg": "none"}, claims)) + "."


def _base64(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, issuer = urlsplit(self.path), self.server.issuer
        if url.path == "/authorize":
            request, code = dict(parse_qsl(url.query)), secrets.token_urlsafe()
            self.server.requests[code] = request
            back = urlencode({"code": code, "state": request["state"]})
            self._answer(302, {}, Location=f"{request['redirect_uri']}?{back}")
        elif url.path == "/keys":
            self._answer(200, {"keys": [self.server.key.as_dict(private=False)]})
        else:
            metadata = {
                "issuer": issuer,
                "authorization_endpoint": f"{issuer}/authorize",
                "token_endpoint": f"{issuer}/token",
                "jwks_uri": f"{issuer}/keys",
                "id_token_signing_alg_values_supported": ["RS256"],
            }
            self._answer(200, metadata)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        request = self.server.requests.pop(form["code"], {})
        challenge = _base64(hashlib.sha256(form["code_verifier"].encode()).digest())
        client = base64.b64decode(self.headers["Authorization"].split()[1]).decode()
        if request.get("code_challenge") != challenge or not client.startswith(f"{CLIENT}:"):
            self._answer(400, {"error": "invalid_grant"})
            return
        now = int(time.time())
        claims = {"iss": self.server.issuer, "aud": CLIENT, "iat": now, "exp": now + 60}
        token = self.server.sign(claims | {"nonce": request["nonce"]} | self.server.claims)
        answer = {"access_token": "unused", "token_type": "Bearer"}
        self._answer(200, answer | ({"id_token": token} if token else {}))

    def _answer(self, status, content, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass
