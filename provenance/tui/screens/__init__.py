"""Pages and dialogs. They lay out widgets and call workflows."""
