"""Private. Builds and compiles OpenVINO graphs. Import this before OpenVINO: it stops telemetry."""

import sys

# OpenVINO reports usage on import unless this module is missing. Hiding it affects this process
# alone, where the documented opt-out would rewrite the user's settings.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
