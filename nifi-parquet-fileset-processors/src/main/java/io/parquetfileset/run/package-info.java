/** A run's place and what it has delivered, as a state machine without NiFi. */
package io.parquetfileset.run;
