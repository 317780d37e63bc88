"""Read the JSON that a participant's page posts."""

from typing import TypeVar

from flask import abort, make_response, request
from pydantic import BaseModel, ValidationError

Body = TypeVar("Body", bound=BaseModel)


def json_body(schema: type[Body]) -> Body:
    """The request's body, or else a 400 that names its first fault."""
    try:
        return schema.model_validate_json(request.get_data())
    except ValidationError as failure:
        error = failure.errors()[0]
        abort(make_response({"error": f"{'.'.join(map(str, error['loc'])) or 'The body'}: {error['msg']}."}, 400))
