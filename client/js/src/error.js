/** Why a call failed. After `refused`, `unreachable` or `unreadable`, the message can be shown to the player. */
export class TickwrightError extends Error {
  /**
   * @param {import("./abi.js").Error} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.name = "TickwrightError";
    /** The kind of failure. */
    this.code = code;
  }
}
