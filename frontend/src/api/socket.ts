import ReconnectingWebSocket from "partysocket/ws";

/** A socket that comes back by itself until it is closed. Nothing is sent while it is away. */
export const openSocket = (url: string) =>
  new ReconnectingWebSocket(url, [], {
    minReconnectionDelay: 500,
    maxReconnectionDelay: 4000,
    connectionTimeout: 15_000,
    maxEnqueuedMessages: 0,
  });
