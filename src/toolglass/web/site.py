"""All that one server holds."""

import asyncio
from typing import Any

from aiohttp import web

from toolglass.agent.agent import Agent
from toolglass.models.base import ChatModel
from toolglass.models.model import Model
from toolglass.runs import RunStore
from toolglass.skills.loading import load_skills
from toolglass.tools.toolkit import Toolkit
from toolglass.web.choice import bills_by_key, hosts_choice, students_choice
from toolglass.web.config import Config
from toolglass.web.hosting.door import Door, Visitor
from toolglass.web.hosting.turns import Queue, QueuedModel, spent_message
from toolglass.web.journal import Recent
from toolglass.web.question import Question
from toolglass.web.refusal import Refusal
from toolglass.web.saving import Saving
from toolglass.web.shelf import Shelf

_HOSTED_CONCURRENCY, _EMBEDDED_CONCURRENCY = 16, 2


class Site:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.shelf = Shelf(config)
        self.skills = load_skills(
            config.skills, workspace=config.workspace, allow_kits=config.allow_kits, pin=config.pin_skills
        )
        Agent(config.model, skills=self.skills)  # a fault in a skill's tools should stop the start, not a question
        self.store = RunStore()
        self.saving = Saving(self.store)
        self.host = Visitor("")
        self.live: dict[str, Question] = {}
        self.recent = Recent()
        self.hand_ins = 0
        self.class_urls: list[str] = []
        self.door: Door | None = None
        self.queue: Queue | None = None
        if hosting := config.hosting:
            usual = _EMBEDDED_CONCURRENCY if config.model.engine else _HOSTED_CONCURRENCY
            self.door, self.queue = Door(hosting, self.host), Queue(hosting.concurrency or usual, hosting.token_budget)

    def agent(self, model: ChatModel, tools: Toolkit, **options: Any) -> Agent:
        return Agent(model, tools, skills=self.skills, workspace=self.config.workspace, **options)

    def model_for(self, visitor: Visitor, name: str, base_url: str, key: str) -> ChatModel:
        ours = self.config.model
        if not (base_url or key) and (name in ("", ours.name) or (name == "local" and ours.engine)):
            return self._in_turn(ours, visitor)
        name = name or ("qwen-plus" if ours.engine else ours.name)
        if visitor.is_host:
            return hosts_choice(self.config, name, base_url, key)
        model = students_choice(self.config, name, base_url, key)
        return model if bills_by_key(model.endpoint) else self._in_turn(model, visitor)

    def _in_turn(self, model: Model, visitor: Visitor) -> ChatModel:
        if self.queue is None:
            return model
        if self.queue.is_spent and not visitor.is_host:
            raise Refusal(429, spent_message(), spent_message())
        return QueuedModel(model, self.queue, visitor)

    async def close(self) -> None:
        for question in (going := list(self.live.values())):
            question.cancel()
        await asyncio.gather(*(question.ended for question in going))
        self.store.close()


SITE = web.AppKey("site", Site)
VISITOR = web.RequestKey("visitor", Visitor)
