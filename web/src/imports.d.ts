// Files that the bundler takes in, and that are not TypeScript.

declare module "*.css";

declare module "*.pml" {
  const text: string;
  export default text;
}
