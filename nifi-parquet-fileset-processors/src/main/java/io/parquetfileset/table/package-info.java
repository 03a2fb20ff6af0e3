/** What a folder holds, and how it changes. */
package io.parquetfileset.table;
