// Listens in on the next instance of the WebAssembly: what it is told, and what it then predicts and sends.
// client/examples/replay_calls.rs does the same natively.
import * as abi from "../../client/js/src/abi.js";

const ANSWER_BYTES = 1 << 16;
const INPUTS = ["tw_walk", "tw_walk_to", "tw_go_to", "tw_face"];

const bitsOf = (...floats) => [...new Uint32Array(new Float32Array(floats).buffer)];

export function recordNextInstance(login) {
  const recording = { calls: [], frames: [] };
  const instantiate = WebAssembly.instantiate;
  WebAssembly.instantiate = async (module, { host }) => {
    WebAssembly.instantiate = instantiate;
    let nowUs;
    const sent = [];
    const copy = (at, length) => [...new Uint8Array(exports.memory.buffer, at, length)];
    const send = (at, length) => {
      sent.push(copy(at, length));
      host.send(at, length);
    };
    const { exports } = await instantiate(module, { host: { ...host, now_us: () => (nowUs = host.now_us()), send } });
    const view = () => new DataView(exports.memory.buffer);

    const descriptions = {
      ...Object.fromEntries(INPUTS.map((name) => [name, (...numbers) => ({ numbers })])),
      tw_host_join: () => ({ login }),
      tw_host_receive: (at, length) => ({ bytes: copy(at, length) }),
      tw_host_answer: (number, status, at, length) => ({ numbers: [number, status], bytes: copy(at, length) }),
      tw_host_lose_socket: () => ({}),
      tw_cast: (skill, at) => ({ numbers: [skill, abi.TargetLayout.read(view(), at).unit] }),
      tw_update: () => ({}),
    };
    const answer = exports.tw_host_allocate(ANSWER_BYTES);
    const listen = (name, describe) => (first, ...rest) => {
      const call = { name, numbers: [], ...describe(...rest) };
      const result = exports[name](first, ...rest);
      recording.calls.push({ ...call, nowUs });
      if (name === "tw_update") recording.frames.push({ sent: sent.splice(0), ...readFrame(exports, first, answer) });
      return result;
    };
    const listened = Object.entries(descriptions).map(([name, describe]) => [name, listen(name, describe)]);
    return { exports: { ...exports, ...Object.fromEntries(listened) } };
  };
  return recording;
}

function readFrame(exports, client, answer) {
  const item = (layout, index) => layout.read(new DataView(exports.memory.buffer), answer + index * layout.bytes);
  const one = (name, layout) => (exports[name](client, answer) < 0 ? null : item(layout, 0));
  const list = (name, layout) => {
    const length = exports[name](client, answer, ANSWER_BYTES / layout.bytes);
    return Array.from({ length }, (_, index) => item(layout, index));
  };
  const place = ({ x, y }) => bitsOf(x, y);
  const player = one("tw_player", abi.PlayerLayout);
  const units = list("tw_units", abi.UnitLayout).sort((a, b) => a.id - b.id);
  return {
    predicted: player && place(player.predictedM),
    units: units.map((unit) => [unit.id, place(unit.atM), ...bitsOf(unit.facingRadians)]),
    projectiles: list("tw_projectiles", abi.ProjectileLayout).map(({ atM }) => place(atM)),
    corrections: one("tw_link", abi.LinkLayout).correctionCount,
  };
}
