"""A provider's error as a `ModelError`: what went wrong, what to do, and whether trying again can help."""

import re
import time
from typing import Any

import msgspec

from toolglass.core.errors import ModelError, ModelErrorKind
from toolglass.core.language import say
from toolglass.core.secrets import redact
from toolglass.models.providers import provider_at

_THROTTLE_WAIT_SECONDS = 20.0
# In order; matched against the code and message together.
_KINDS_BY_WORDING: tuple[tuple[ModelErrorKind, str], ...] = (
    ("billing", r"arrearage|freetieronly|insufficient[_ ]balance|credit balance|余额不足"),
    ("key", r"api key not valid"),
    ("filtered", r"data_?inspection_?failed|content_filter|content_policy"),
    ("repetition", r"repetitive tool call"),
    (
        "context",
        r"range of input length|context[_ ](?:length|size|window)|maximum context|prompt is too long"
        r"|exceeded model token limit",
    ),
)


def _advice(kind: ModelErrorKind, status: int | None, origin: str) -> str:
    match kind:
        case "key":
            return say(
                f"{origin} refused the API key. Check the key. A key also works only in the region and plan that "
                "issued it (DashScope: Beijing, Singapore, Virginia or Hong Kong), so check the base URL too.",
                f"{origin} 拒绝了 API 密钥。请检查密钥是否正确。密钥只能用于签发它的地域和套餐"
                "（百炼：北京、新加坡、弗吉尼亚或香港），因此也请检查接口地址。",
            )
        case "billing":
            return say("The account is out of credit or quota. Top it up.", "账户欠费或额度已用完，请充值。")
        case "rate_limit":
            return say("The provider is limiting requests. Wait a little.", "请求过于频繁，已被限流，请稍后再试。")
        case "filtered":
            return say("The provider's content filter refused this.", "内容被服务商的安全审核拦截。")
        case "context":
            return say("The conversation is too long for this model.", "对话超出了模型的上下文长度。")
        case "server":
            return say(f"{origin} failed. Try again later.", f"{origin} 出错了，请稍后再试。")
    if status in (403, 404):
        return say(
            f"{origin} does not offer this model to you. Check its name, the base URL and what the account may use.",
            f"{origin} 不提供此模型。请检查模型名称、接口地址以及账户是否已开通。",
        )
    if status and 300 <= status < 400:
        return say(f"{origin} redirects elsewhere. Use the final address.", f"{origin} 返回了重定向，请改用最终地址。")
    return say(f"{origin} refused the request.", f"{origin} 拒绝了请求。")


def _kind(status: int | None, code: str, wording: str, origin: str) -> ModelErrorKind:
    if status == 401 or code.lower().replace("_", "") == "invalidapikey":
        return "key"
    if code in provider_at(origin).throttle_codes:
        return "rate_limit"
    for kind, pattern in _KINDS_BY_WORDING:
        if re.search(pattern, wording, re.IGNORECASE):
            return kind
    # Behind an unknown address this code may be a relayed DashScope throttle, so only known providers mean it.
    if status == 402 or (code == "insufficient_quota" and provider_at(origin).base_url):
        return "billing"
    if status == 429 or code.startswith("Throttling"):
        return "rate_limit"
    if status is None:
        return "request" if "invalid" in code.lower() else "server"
    return "server" if status >= 500 or status in (408, 409) else "request"


def from_payload(error: Any, status: int | None, origin: str, retry_after: float | None = None) -> ModelError:
    """`status` is None for an error inside a stream that began well."""
    details = error if isinstance(error, dict) else {"message": error}
    code = redact(str(details.get("code") or details.get("type") or ""))[:100]
    message = str(details.get("message") or "")
    if isinstance(metadata := details.get("metadata"), dict) and metadata.get("raw"):
        message += f" {metadata['raw']}"
    if status is None:
        inner = details.get("status_code") or details.get("code")
        status = inner if isinstance(inner, int) and 400 <= inner < 600 else None
    kind = _kind(status, code, f"{code} {message}", origin)
    if retry_after is None and code in provider_at(origin).throttle_codes:
        retry_after = _THROTTLE_WAIT_SECONDS
    said = " ".join(
        filter(None, [f"HTTP {status}" if status else "", "" if code == str(status) else code, redact(message)[:500]])
    )
    return ModelError(
        f"{_advice(kind, status, origin)} ({said.strip()})",
        kind,
        status=status,
        code=code or None,
        # Where the server rejects the model's own arguments, another sample may pass.
        retryable=kind in ("rate_limit", "server") or code == "tool_use_failed",
        retry_after=retry_after,
    )


def from_response(status: int, body: bytes, retry_after: str | None, origin: str) -> ModelError:
    try:
        payload = msgspec.json.decode(body)
    except msgspec.DecodeError, UnicodeError, RecursionError:
        payload = " ".join(re.sub(r"<[^<>]*>", " ", body.decode(errors="replace")).split())
    if isinstance(payload, list) and payload:
        payload = payload[0]
    if isinstance(payload, dict):
        payload = payload.get("error") or payload.get("detail") or payload
    return from_payload(payload, status, origin, _seconds(retry_after))


def _seconds(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    from email.utils import parsedate_to_datetime

    try:
        plain = retry_after.replace(".", "", 1).isdecimal()
        return float(retry_after) if plain else max(0.0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return None


def from_finish_reason(reason: str) -> ModelError | None:
    """Some servers report a failure as if it were a way of finishing."""
    if reason == "model_context_window_exceeded":
        return ModelError(_advice("context", None, ""), "context")
    if reason in ("network_error", "error", "insufficient_system_resource", "abort"):
        return ModelError(say(f"The reply ended with {reason}.", f"回复因 {reason} 中断。"), "server", retryable=True)
    return None
