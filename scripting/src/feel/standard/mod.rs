//! FEEL as decisions use it. It follows DMN and Camunda 7 where the form viewer goes its own way: values of different
//! kinds never compare, and there are times, durations and unary tests.

pub(super) mod functions;
pub(super) mod operators;
pub(super) mod temporal;
