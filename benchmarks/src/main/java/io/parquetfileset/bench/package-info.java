/** Times the product in the sandbox NiFi beside its peers, and checks that their outputs agree. */
package io.parquetfileset.bench;
