declare module "*.reed" {
  const text: string;
  export default text;
}
