// A real server process on a database of its own, and calls to its API.
import { API_KEY as ADMIN_KEY, cleanUp, eventually, postgresDatabase, startProgram } from "../../../../../clients/typescript/test/support/index.js";

export { ADMIN_KEY, cleanUp, eventually };

function apiAt(url) {
  const call = async (method, path, body) => {
    const headers = { authorization: `Bearer ${ADMIN_KEY}` };
    const reply = await (await fetch(`${url}/v1/${path}`, { method, headers, body })).json();
    if (!reply.ok) throw new Error(`${path}: ${reply.error.code}: ${reply.error.message}`);
    return reply.data;
  };
  const get = (path) => call("GET", path);
  const reaches = (id, state) => eventually(async () => (await get(`delivery/get/${id}`)).state === state);
  return { url, get, reaches, post: (path, body = {}) => call("POST", path, JSON.stringify(body)) };
}

/** It runs until `cleanUp`. */
export async function startServer(store) {
  const { url } = await startProgram(store === "postgres" ? await postgresDatabase() : undefined);
  return apiAt(url);
}
