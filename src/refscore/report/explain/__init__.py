"""Why a segment got its score, as self-contained HTML. The demos and the report both show these views."""
