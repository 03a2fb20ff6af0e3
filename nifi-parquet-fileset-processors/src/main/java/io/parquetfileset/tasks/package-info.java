/** Worker threads, memory budgets, the stop signal and spill files. */
package io.parquetfileset.tasks;
