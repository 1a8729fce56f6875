extends "res://lib/check.gd"
## Rigid bodies without thickness.


## A card has no inside, and nor has a mesh. It must still know which side it is on.
func check_a_card_stays_on_a_mesh() -> void:
	fixed(level_strip(-20, 20), xy(0, 0))
	var card: Resource = make("SegmentShape" if flat else "ConvexPolygonShape")
	if flat:
		card.a = to_engine(xy(-0.5, 0))
		card.b = to_engine(xy(0.5, 0))
	else:
		card.points = PlaneMesh.new().get_faces()
	var cards := {}
	for i in 8:
		cards[0.15 * i] = rigid(card, xy(4 * i - 16, 1.2), {"angle": 0.15 * i, "velocity": xy(1, 0)})
	await seconds(3)
	for tilt: float in cards:
		near("height after a drop at %.2f" % tilt, position_of(cards[tilt]).y, 0, 0.005)
