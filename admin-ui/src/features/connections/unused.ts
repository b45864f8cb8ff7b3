import { translate } from "@/language";

/** Saving under a name replaces what has it, which someone who is adding a new one does not mean to do. */
export const unusedAmong = (listed: { name: string }[] = []) => ({
  name: (name: string) =>
    listed.some((each) => each.name === name.trim()) ? translate(["This name is in use.", "此名称已被使用。"]) : null,
});
