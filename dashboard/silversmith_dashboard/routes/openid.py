"""Signing in through an OpenID Connect provider, with the authorization code flow and PKCE.

The provider only says who someone is. An account exists once an administrator has invited that
person, and the invitation ties it to the provider's identity.
"""

import json
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.requests_client import OAuth2Session
from requests import RequestException
from tornado.web import HTTPError

from silversmith.workspace.errors import AccessError
from silversmith.workspace.signin import SignIns
from silversmith_dashboard.logs import log
from silversmith_dashboard.routes.base import PUBLIC, Handler, Route
from silversmith_dashboard.site import Provider

_ATTEMPT_DAYS = 15 / (24 * 60)


class _Client(OAuth2Mixin, OpenIDMixin, BaseApp):
    """Authlib's client, put together as its Flask and Django integrations do."""

    client_cls = OAuth2Session


class OpenId(Handler):
    """Sends the browser to the provider, which sends it back to the same URL with a code."""

    async def get(self) -> None:
        """Start or finish an attempt."""
        provider = self.site.provider
        if provider is None:
            raise HTTPError(404)
        client = _Client(
            FrameworkIntegration("openid"),
            client_id=provider.client_id,
            client_secret=provider.client_secret,
            server_metadata_url=f"{provider.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                "scope": "openid",
                "code_challenge_method": "S256",
                "default_timeout": 10,
            },
        )
        try:
            if "state" in self.request.query_arguments:
                await self._finish(client, provider)
            else:
                await self._start(client)
        except (AuthlibBaseError, RequestException) as error:
            log.warning("OpenID Connect failed", exc_info=error)
            raise AccessError(
                "Your institution's sign-in could not be reached, or its answer was not valid. "
                "Try again, or tell your administrator."
            ) from error

    @property
    def _cookie(self) -> str:
        return f"{self.site.cookie}-openid"

    @property
    def _return_url(self) -> str:
        return self.origin + self.site.url("openid")

    async def _start(self, client: _Client) -> None:
        attempt = await self.blocking(client.create_authorization_url, self._return_url)
        url = attempt.pop("url")
        attempt["invitation"] = self.get_query_argument("invitation", None)
        signed = self.create_signed_value(self._cookie, json.dumps(attempt))
        self.set_private_cookie(self._cookie, signed.decode(), days=_ATTEMPT_DAYS)
        self.redirect(url)

    async def _finish(self, client: _Client, provider: Provider) -> None:
        kept = self.get_signed_cookie(self._cookie, max_age_days=_ATTEMPT_DAYS)
        attempt = json.loads(kept or "{}")
        if attempt.get("state") != self.get_query_argument("state"):
            raise AccessError("This sign-in was not started here, or took too long. Start again.")
        code = self.get_query_argument("code", None)
        if code is None:
            raise AccessError("Your institution did not sign you in. Try again.")
        subject = await self.blocking(self._subject, client, provider, code, attempt)
        sign_ins = SignIns(self.site.workspace)
        token = await self.blocking(
            sign_ins.with_identity, provider.issuer, subject, invitation=attempt["invitation"]
        )
        self.clear_cookie(self._cookie, path=self.site.url(""))
        self.enter(token)

    def _subject(
        self, client: _Client, provider: Provider, code: str, attempt: dict[str, Any]
    ) -> str:
        """Redeem the code, and check the ID token's signature, issuer, audience, age and nonce."""
        tokens = client.fetch_access_token(
            self._return_url, code=code, code_verifier=attempt["code_verifier"]
        )
        expected: dict[str, Any] = {
            "iss": {"essential": True, "values": [provider.issuer]},
            "aud": {"essential": True, "values": [provider.client_id]},
        }
        claims = client.parse_id_token(tokens, attempt["nonce"], claims_options=expected)
        if claims is None:
            raise AuthlibBaseError("missing_id_token")
        return str(claims["sub"])


ROUTES = [Route("openid", OpenId, PUBLIC)]
