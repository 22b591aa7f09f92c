import assert from "node:assert";

export { bank as state } from "./tools.mjs";

export const properties = {
  "no debt"({ call, state, before }) {
    const key = call.args.account_id;
    assert.ok(state.accounts.get(key).balance >= 0, `it had ${before.accounts.get(key).balance}`);
  },
  "nickname is kept": ({ call, result, state }) =>
    call.tool !== "rename" || state.accounts.get(call.args.account_id).nickname === result.nickname,
};
