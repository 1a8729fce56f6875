extends RefCounted
## Makes a fluid volume whose waves a callable gives.


static func volume(suffix: String, heights: Callable) -> Node:
	var script := GDScript.new()
	script.source_code = (
		"extends ImpetusFluidVolume%s\nvar heights: Callable\nfunc _get_heights(positions):\n\treturn heights.call(positions)"
		% suffix
	)
	script.reload()
	var node: Node = script.new()
	node.heights = heights
	return node
