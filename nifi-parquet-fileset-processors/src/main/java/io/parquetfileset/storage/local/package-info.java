/** Local disk, on NIO. */
package io.parquetfileset.storage.local;
