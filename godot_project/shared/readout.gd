extends CanvasLayer
## A panel at the top right for a scene's own figures.

var text: String:
	get:
		return ($Panel/Label as Label).text
	set(value):
		($Panel/Label as Label).text = value
