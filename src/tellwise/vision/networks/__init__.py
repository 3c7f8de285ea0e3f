"""The vision models as OpenVINO graphs."""

import tellwise.graphs  # noqa: F401  (turns telemetry off before any module here imports OpenVINO)
