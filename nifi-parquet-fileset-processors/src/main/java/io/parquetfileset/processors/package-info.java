/** Thin NiFi adapters: properties in, FlowFiles out. */
package io.parquetfileset.processors;
