/** Azure's blob and data lake stores. */
package io.parquetfileset.storage.azure;
