// Requests to the server-side object behind a component. The format is described in frames.py.

const ARRAYS = {
  uint8: Uint8Array,
  int8: Int8Array,
  uint16: Uint16Array,
  int16: Int16Array,
  uint32: Uint32Array,
  int32: Int32Array,
  float32: Float32Array,
};

/** The status of a request about something that has since been replaced. */
export const OUTDATED = 409;
const GONE = 410;

/** The statuses after which a request is worth sending again. */
export const UNREACHED = [0, GONE, 502, 503, 504];
export const RETRY_MS = 1000;

class FeedError extends Error {
  /** A status of 0 means that the server was not reached. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export class Feed {
  constructor(url) {
    this.url = url;
  }

  /** Resolves to the server's answer, with its arrays as typed arrays. `options` go to `fetch`. */
  async ask(action, request = {}, options = {}) {
    let response, body;
    try {
      response = await fetch(`${this.url}/${action}`, {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(request),
        ...options,
      });
      body = await response.arrayBuffer();
    } catch {
      throw new FeedError("The server cannot be reached.", 0);
    }
    if (!response.ok) throw new FeedError(refusal(response, body), response.status);
    return unpack(body);
  }
}

/** A feed in a notebook, where requests and answers travel as the component's messages. */
export class MessageFeed {
  #waiting = new Map();

  constructor(model) {
    this.model = model;
    model.on("msg:custom", (answer) => this.#waiting.get(answer.ticket)?.(answer));
  }

  async ask(action, request = {}) {
    const ticket = Math.random().toString(36);
    const { frame, message, outdated } = await new Promise((answered) => {
      this.#waiting.set(ticket, answered);
      this.model.send_msg({ ticket, action, request });
    });
    this.#waiting.delete(ticket);
    if (!frame) throw new FeedError(message, outdated ? OUTDATED : 400);
    const deflated = await fetch(`data:application/octet-stream;base64,${frame}`);
    const inflated = deflated.body.pipeThrough(new DecompressionStream("deflate"));
    return unpack(await new Response(inflated).arrayBuffer());
  }
}

function refusal(response, body) {
  if (response.headers.get("Content-Type")?.startsWith("application/json")) {
    return JSON.parse(new TextDecoder().decode(body)).message;
  }
  return `The server answered with status ${response.status}.`;
}

function unpack(body) {
  const start = 4 + new DataView(body).getUint32(0, true);
  const header = new TextDecoder().decode(new Uint8Array(body, 4, start - 4));
  return JSON.parse(header, (_, value) =>
    value?.$array ? arrayOf(new Uint8Array(body, start + value.offset), value) : value,
  );
}

function arrayOf(planes, { $array, length }) {
  if ($array === "bool") return bitsOf(planes, length);
  const width = ARRAYS[$array].BYTES_PER_ELEMENT;
  if (width === 1) return new ARRAYS[$array](planes.buffer, planes.byteOffset, length);
  const words = width === 2 ? new Uint16Array(length) : new Uint32Array(length);
  for (let low = 0, shift = 0; shift < 8 * width; low += 2 * length, shift += 16) {
    const high = low + length;
    for (let i = 0; i < length; i++)
      words[i] |= (planes[low + i] | (planes[high + i] << 8)) << shift;
  }
  return new ARRAYS[$array](words.buffer);
}

/** One multiplication spreads four bits over four bytes. */
function bitsOf(packed, length) {
  const words = new Uint32Array(Math.ceil(length / 4));
  for (let i = 0; i < words.length; i++) {
    words[i] = Math.imul((packed[i >> 1] >> (4 * (i & 1))) & 15, 0x00204081) & 0x01010101;
  }
  return new Uint8Array(words.buffer, 0, length);
}
