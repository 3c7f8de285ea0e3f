"""The CPU back end."""

import tellwise.graphs  # noqa: F401  (turns telemetry off before any module here imports OpenVINO)
