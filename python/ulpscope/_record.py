"""An object of a JSON report."""

from typing import Any


class Record(dict[str, Any]):
    """A plain dictionary whose fields are also attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"there is no {name}; this record has {', '.join(self)}") from None

    def __repr__(self) -> str:
        # A profile has thousands of rows.
        shown = {key: value for key, value in self.items() if "profile" not in key and not key.endswith("_bins")}
        return f"Record({shown})"
