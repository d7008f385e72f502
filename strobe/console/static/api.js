// Calls the console's server.

const token = new URLSearchParams(location.search).get("token");

export class Failure extends Error {
  // The status is 0 if the server could not be reached.
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function call(name, fields = {}) {
  let response, text;
  try {
    const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
    response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(fields) });
    text = await response.text();
  } catch {
    throw new Failure(0, "");
  }
  if (response.ok) return JSON.parse(text);
  const isJson = response.headers.get("Content-Type") === "application/json";
  throw new Failure(response.status, isJson ? JSON.parse(text).error : text);
}
