import { startServer } from './app';
import { startSupplierSandbox } from './sandbox/supplier';

async function main(): Promise<void> {
  const supplierUrl = process.env.SUPPLIER_URL ?? (await startSupplierSandbox()).url;
  const server = await startServer({ supplierUrl, port: Number(process.env.PORT ?? 4300) });
  console.log(`Back office on ${server.url}`);
}

void main();
