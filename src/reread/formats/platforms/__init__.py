"""The formats of learning platforms: Moodle, Canvas and Blackboard."""
