extends Logger
## Collects what scripts print.

var lines: Array[String] = []


func _log_message(message: String, _error: bool) -> void:
	lines.append(message.strip_edges())
