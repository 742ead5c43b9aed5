"""The server: REST, sockets, the queue, and the only writer of the data folder."""
