extends Node
## Stands in for both of netfox's singletons, with the signals that a physics driver hears and their order.

signal before_tick(delta: float, tick: int)
signal on_prepare_tick(tick: int)
signal on_process_tick(tick: int)

var enabled := true
var history_limit := 16
var ticktime := 1.0 / 30.0
var tick := 0


## One frame: [param count] new ticks, and then a rollback loop over the last [param depth].
func run(rollback: Node, count: int, depth: int) -> void:
	for i in count:
		before_tick.emit(ticktime, tick)
		tick += 1
	for again in range(tick - depth, tick) if rollback.enabled else []:
		rollback.on_prepare_tick.emit(again)
		rollback.on_process_tick.emit(again)
