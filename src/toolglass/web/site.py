"""All that one server holds."""

import asyncio
from typing import Any

from aiohttp import web

from toolglass.agent.agent import Agent
from toolglass.core.secrets import Secret
from toolglass.models.base import ChatModel
from toolglass.models.endpoint import is_embedded
from toolglass.models.model import Model
from toolglass.runs import RunStore
from toolglass.tools.toolkit import Toolkit
from toolglass.web.config import Config
from toolglass.web.hosting.door import Door, Visitor
from toolglass.web.hosting.turns import Queue, QueuedModel, spent_message
from toolglass.web.question import Question
from toolglass.web.refusal import Refusal
from toolglass.web.shelf import Shelf

_HOSTED_CONCURRENCY, _EMBEDDED_CONCURRENCY = 16, 2
_SHORTEST_KEY = 16


class Site:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.shelf = Shelf(config)
        self.skills = Agent(config.model, skills=config.skills, workspace=config.workspace).skills
        self.store = RunStore()
        self.host = Visitor("")
        self.live: dict[str, Question] = {}
        self.class_urls: list[str] = []
        self.door: Door | None = None
        self.queue: Queue | None = None
        if hosting := config.hosting:
            usual = _EMBEDDED_CONCURRENCY if config.model.engine else _HOSTED_CONCURRENCY
            self.door, self.queue = Door(hosting, self.host), Queue(hosting.concurrency or usual, hosting.token_budget)

    def agent(self, model: ChatModel, tools: Toolkit, **options: Any) -> Agent:
        return Agent(model, tools, skills=self.skills, workspace=self.config.workspace, **options)

    def model_for(self, visitor: Visitor, name: str, base_url: str, key: str) -> ChatModel:
        """The model that a request names. The server's own key goes to the server's own origin and nowhere else."""
        config, ours = self.config, self.config.model
        if not (base_url or key) and (name in ("", ours.name) or (name == "local" and ours.engine)):
            if self.queue and self.queue.is_spent and not visitor.is_host:
                raise Refusal(429, spent_message(), spent_message())
            return QueuedModel(ours, self.queue, visitor) if self.queue else ours
        name = name or ("qwen-plus" if ours.engine else ours.name)
        if not visitor.is_host:
            return self._students_own(name, base_url, key)
        if not base_url and not ours.engine and name == ours.name:
            base_url = ours.endpoint.base_url
        model = Model(name, base_url=base_url or config.base_url, api_key=key or None, protocol=config.protocol)
        if not (key or model.engine or ours.engine) and model.endpoint.origin == ours.endpoint.origin:
            return Model(name, base_url=model.endpoint.base_url, api_key=ours.endpoint.key, protocol=config.protocol)
        return model

    def _students_own(self, name: str, base_url: str, key: str) -> Model:
        if base_url or is_embedded(name) or not key:
            raise Refusal(
                403,
                "Only the teacher can choose the server, and another model needs your own key.",
                "只有老师可以选择服务器；使用其他模型需要你自己的密钥。",
            )
        if len(key) < _SHORTEST_KEY:  # a key is masked in everyone's runs, so a common word must not pass for one
            raise Refusal(400, "That is too short to be an API key.", "密钥太短，请重新复制。")
        ours = self.config.model
        address = Model("qwen-plus", api_key="") if ours.engine else ours
        return Model(name, base_url=address.endpoint.base_url, api_key=Secret(key), protocol=self.config.protocol)

    async def close(self) -> None:
        for question in (going := list(self.live.values())):
            question.cancel()
        await asyncio.gather(*(question.ended for question in going))
        self.store.close()


SITE = web.AppKey("site", Site)
VISITOR = web.RequestKey("visitor", Visitor)
