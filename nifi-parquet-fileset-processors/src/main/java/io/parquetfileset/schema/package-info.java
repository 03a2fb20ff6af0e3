/** Columns and their types, and how the types of two files merge. Depends on nothing else in the project. */
package io.parquetfileset.schema;
