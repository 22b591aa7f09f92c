// A bank with 3,000 accounts. Unless FIXED is set, it overdraws, and keeps no new nickname.
const fixed = Boolean(process.env.FIXED);
export const bank = { accounts: new Map() };
for (let n = 7; n < 3007; n++) {
  bank.accounts.set(`K${String(n).padStart(5, "0")}`, { balance: 10, nickname: "main", open: n % 4 === 3 });
}

function tool(name, argument, type, run) {
  const properties = { account_id: { type: "string" }, [argument]: { type } };
  const execute = (args) => {
    if (!bank.accounts.get(args.account_id)?.open) throw new Error("no such open account");
    return run(bank.accounts.get(args.account_id), args[argument]);
  };
  return { name, inputSchema: { type: "object", properties, required: Object.keys(properties) }, execute };
}

export const tools = [
  tool("withdraw", "amount", "integer", (account, amount) => {
    const payable = Number.isInteger(amount) && amount > 0 && amount <= (fixed ? account.balance : 10);
    if (!payable) throw new Error("that amount cannot be paid");
    account.balance -= amount;
    return "paid";
  }),
  tool("rename", "nickname", "string", (account, nickname) => {
    if (typeof nickname !== "string") throw new Error("the nickname must be a text");
    if (fixed) account.nickname = nickname;
    return { nickname };
  }),
];
