"""The query parameters that several routes take."""

from typing import Annotated

from fastapi import Query
from pydantic import BeforeValidator

from gymdeck import limits
from gymdeck.messages.base import AS_COUNT

Offset = Annotated[int, Query(ge=0, le=limits.STEPS), AS_COUNT]
Limit = Annotated[int, Query(ge=0, le=limits.PAGE_RUNS), AS_COUNT]
Seed = Annotated[
    int, Query(ge=0, le=limits.SEED), AS_COUNT, BeforeValidator(lambda text: text or 0)
]
Bound = Annotated[float | None, Query(allow_inf_nan=False)]
