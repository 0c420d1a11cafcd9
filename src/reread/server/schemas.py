"""The bodies of requests and responses, for OpenAPI. docs/formats.md describes the records."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from reread.core.question import Question
from reread.formats import records
from reread.server.job import Kind, State


class QuestionRecord(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")  # a misspelt "passage" must not be passed over

    id: str | int = Field("", description="It comes back in the answer.")
    passage: str | None = ""
    question: str | None = ""
    options: list[str] = Field(description="2 to 26.")
    correct: list[int] | None = Field(
        None, description="The key, counted from 0. The reader does not see it."
    )
    multiple: bool = Field(False, description="Any number of options may be right.")
    group: str | None = None
    meta: dict[str, object] | None = None
    format_version: int = 1

    def to_question(self) -> Question:
        return records.questions(dict(self))[0]


class EvidenceRecord(BaseModel):
    option: int
    text: str = Field(description="A sentence that bears on the option. The first settles the answer.")
    start: int = Field(description="In code points of the passage, or of the source.")
    end: int
    source: str | None = Field(None, description="The corpus file, if it came from one.")
    weight: float = Field(description="Its share, from 0 to 1, of all that bears on the option.")


class AnswerRecord(BaseModel):
    id: str
    chosen: list[int]
    text: str = Field(description="The chosen options' words.")
    probabilities: list[float]
    evidence: list[EvidenceRecord]
    evidence_by: Literal["attention", "ablation", "overlap"]
    support: float | None = Field(None, description="With abstain: how far the passage backs the choice.")
    abstained: bool = False
    undecided: bool = Field(False, description="The model made no choice. The first warning says why.")
    forward: list[float] = Field(
        [], description="The probabilities of each direction, where it read both ways."
    )
    backward: list[float] = []
    shortened: bool = False
    skimmed: bool = False
    warnings: list[str] = []


class JobStatus(BaseModel):
    id: str
    kind: Kind = Field(description="Only the page makes a quiz.")
    state: State = Field(description="Only the page's jobs are ever in review.")
    done: int
    total: int = Field(description="0 until the file has been read.")
    seconds_left: float | None
    messages: list[str] = Field(description="The summary, or why it failed.")


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    waiting: int = Field(description="Requests in the queue.")


class Problem(BaseModel):
    detail: str = Field(description="The cause.")
