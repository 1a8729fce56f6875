extends Logger
## Collects the errors and warnings that Godot logs, from any thread.

var messages: Array[String] = []

var _mutex := Mutex.new()


func _log_error(
	_function: String,
	_file: String,
	_line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	_script_backtraces: Array[ScriptBacktrace]
) -> void:
	# Jolt says this when the machine is busy. It drops no work.
	if error_type == ERROR_TYPE_WARNING and "exceeded the maximum number of jobs" in code + rationale:
		return
	var kind := "WARNING: " if error_type == ERROR_TYPE_WARNING else "ERROR: "
	_mutex.lock()
	messages.append(kind + (rationale if rationale else code))
	_mutex.unlock()
