/** Delta and Iceberg tables as file indexes. The formats' own libraries plan, and our decoder reads. */
package io.parquetfileset.lake;
