## The gallery's colours.

const AMBER := Color("f2b04c")
const ORANGE := Color("ee8446")
const RED := Color("e4534f")
const PURPLE := Color("a078dc")
const BLUE := Color("4c9ff0")
const TEAL := Color("35c4b5")
const GREEN := Color("84c85c")
const WHITE := Color("e8ecf2")
## For floors, walls and whatever else stays put.
const SLATE := Color("4a5872")
const BRIGHT: Array[Color] = [AMBER, ORANGE, RED, PURPLE, BLUE, TEAL, GREEN]


## A different bright colour for each of several things.
static func cycle(index: int) -> Color:
	return BRIGHT[posmod(index, BRIGHT.size())]
