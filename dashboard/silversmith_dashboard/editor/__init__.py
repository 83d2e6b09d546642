"""The server side of the editor. It needs no Panel, so that the reading page can use it too."""
