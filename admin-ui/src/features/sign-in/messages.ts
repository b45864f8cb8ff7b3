import { messages } from "@/language";

export const t = messages({
  promise: ["Every request ends well, or says why not.", "每个申请都有结果，或有交代。"],
  pitch: ["Requests, approvals and the processes behind them, in one place.", "申请、审批及其背后的流程，尽在一处。"],
  signIn: ["Sign in", "登录"],
  tenant: ["Tenant", "租户"],
  tenantHint: [
    "Your organisation's short name. The platform's operator leaves it empty.",
    "所在组织的简称。平台运营者请留空。",
  ],
  username: ["Username", "用户名"],
  password: ["Password", "密码"],
  wrong: ["The tenant, username or password is wrong.", "租户、用户名或密码不正确。"],
  signInWith: [(name: string) => `Continue with ${name}`, (name: string) => `使用 ${name} 登录`],
  singleSignOn: ["single sign-on", "单点登录"],
  or: ["or", "或"],
  signingIn: ["Signing in", "正在登录"],
  notBegunHere: [
    "This sign-in was not begun in this tab. Please try again.",
    "此次登录不是从当前标签页发起的，请重试。",
  ],
  backToSignIn: ["Back to sign-in", "返回登录"],
  forgot: ["Forgot your password?", "忘记密码？"],
  forgotHint: ["We will email you a link with which to choose a new one.", "我们会通过邮件发送链接，供你设置新密码。"],
  usernameOrEmail: ["Username or email address", "用户名或邮箱"],
  sendLink: ["Send the link", "发送链接"],
  linkSent: ["If that account has an email address, the link is on its way.", "如果该账号登记了邮箱，链接已发出。"],
  choosePassword: ["Choose a password", "设置密码"],
  newPassword: ["New password", "新密码"],
  repeatPassword: ["New password again", "再次输入新密码"],
  differs: ["The two passwords differ.", "两次输入的密码不一致。"],
  saveAndSignIn: ["Save and sign in", "保存并登录"],
  welcome: ["Welcome to Stepwell", "欢迎使用 Stepwell"],
  invited: [
    (tenant: string) => `You have been invited to ${tenant}. Choose a password to begin.`,
    (tenant: string) => `你已受邀加入 ${tenant}，请先设置密码。`,
  ],
  invitationGone: [
    "This invitation has been used or has expired. Ask your administrator for a new one.",
    "此邀请已被使用或已过期，请联系管理员重新发送。",
  ],
});
