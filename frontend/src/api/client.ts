import createClient from "openapi-fetch";
import type { paths } from "./schema.gen";
import type { ErrorBody, Problem } from "./types";
import { serverUrl } from "./urls";

export const api = createClient<paths>({ baseUrl: serverUrl() });

/** The parameters of a route that takes only an id. */
export const byId = (id: string) => ({ path: { id } });

class ApiError extends Error {
  constructor(
    message: string,
    /** The HTTP status, or 0 if the server did not answer. */
    readonly status: number,
    readonly problems: Problem[] = [],
  ) {
    super(message);
  }
}

/** The body of a successful call. Anything else is thrown as an `ApiError`. */
export async function answer<Body>(
  call: Promise<{ data?: Body; error?: unknown; response: Response }>,
): Promise<Body> {
  const { data, error, response } = await call.catch(() => {
    throw new ApiError("The server does not answer. Is gymdeck serve still running?", 0);
  });
  if (response.ok) return data as Body;
  const body = error as Partial<ErrorBody> | undefined;
  const message = body?.detail ?? `The server answered with status ${response.status}.`;
  throw new ApiError(message, response.status, body?.problems);
}

export const hasStatus = (error: unknown, status: number) =>
  error instanceof ApiError && error.status === status;

export const problemsOf = (error: unknown) => (error instanceof ApiError ? error.problems : []);
