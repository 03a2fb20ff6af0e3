/** CSV and JSON as the writer's input: cut into blocks on one thread, and parsed into vectors on all. */
package io.parquetfileset.text.input;
