//! Functions that take types apart and put them together. In a shape, a scalable size is negative.

use super::{Attempt, Host, Interpreter, Val, require};
use crate::generate::sampler::{holds, shaped};
use crate::grammar::Types;
use crate::grammar::pattern::{Test, class, class_of, count_of, element_of, width_of};
use crate::ir::{Attr, DYNAMIC, Type, TypeKind};

/// The widest integer that MLIR has.
const MAX_WIDTH: u32 = (1 << 24) - 1;

fn shape_of(ty: &Type) -> Attempt<Vec<i64>> {
    match ty.kind() {
        TypeKind::Vector { dims, scalable, .. } => Ok(dims
            .iter()
            .zip(scalable)
            .map(|(&size, &scalable)| if scalable { -size } else { size })
            .collect()),
        _ if ty.element().is_none() => Ok(Vec::new()),
        _ => Ok(ty.dims().ok_or("the type is unranked")?.to_vec()),
    }
}

/// The strides and the offset of a memref.
fn strides_of(ty: &Type) -> Attempt<(Val, Val)> {
    let TypeKind::MemRef { dims: Some(dims), layout, .. } = ty.kind() else {
        return Err("no ranked memref".into());
    };
    let Some(layout) = layout else {
        let times = |stride: i64, size: i64| {
            stride.checked_mul(size).filter(|_| stride > 0 && size > 0).unwrap_or(DYNAMIC)
        };
        let strides = (1..=dims.len()).map(|inner| dims[inner..].iter().copied().fold(1, times));
        return Ok((Val::of_ints(strides), Val::Int(0)));
    };
    let inner = layout.as_str().strip_prefix("strided<").and_then(|rest| rest.strip_suffix('>'));
    let inner = inner.ok_or("the layout is not strided")?;
    let (strides, offset) = inner.split_once(", offset:").unwrap_or((inner, "0"));
    Ok((Val::from_text(strides), Val::from_text(offset)))
}

fn attribute_of(ty: &Type, function: Types) -> Val {
    let attr = match (function, ty.kind()) {
        (Types::Encoding, TypeKind::Tensor { encoding, .. }) => encoding,
        (Types::Layout, TypeKind::MemRef { layout, .. }) => layout,
        (Types::Space, TypeKind::MemRef { space, .. }) => space,
        _ => &None,
    };
    attr.as_ref().map_or(Val::Absent, |attr| Val::Text(attr.0.clone()))
}

impl<'a, H: Host<'a>> Interpreter<'_, H> {
    pub(super) fn type_function(&mut self, function: Types, arguments: &[Val]) -> Attempt<Val> {
        let (first, last) = (&arguments[0], &arguments[arguments.len() - 1]);
        Ok(match function {
            Types::Of => Val::Pattern(Test::Of(self.pattern_of(first)?).into()),
            Types::Complement => Val::Pattern(Test::Not(self.pattern_of(first)?).into()),
            Types::Is => (first.is_true() && self.pattern_of(last)?.matches(&self.type_of(first)?)).into(),
            Types::Inputs | Types::Outputs => self.signature(first, function == Types::Inputs)?,
            Types::Vector => Val::Type(self.container(class::VECTOR, arguments)?),
            Types::Tensor => Val::Type(self.container(class::TENSOR, arguments)?),
            Types::MemRef => Val::Type(self.container(class::MEMREF, arguments)?),
            Types::Integer => {
                let width = u32::try_from(first.int()?).ok().filter(|&width| width <= MAX_WIDTH);
                Val::Type(Type::int(width.ok_or("no integer has that width")?))
            }
            Types::Function => Val::Type(Type::new(TypeKind::Function {
                inputs: self.types_of(first)?,
                results: self.types_of(last)?,
            })),
            Types::Type if matches!(first, Val::Op(built) if built.results.len() != 1) => {
                self.types_of(first)?.into_iter().map(Val::Type).collect()
            }
            Types::Type => first.map(&mut |item| Ok(Val::Type(self.type_of(item)?)))?,
            _ => {
                require(*first != Val::Absent, "a type or value is needed")?;
                first.map(&mut |item| {
                    let ty = self.type_of(item)?;
                    self.function_of_type(function, ty, last)
                })?
            }
        })
    }

    fn function_of_type(&mut self, function: Types, ty: Type, last: &Val) -> Attempt<Val> {
        let element = || element_of(&ty).unwrap_or(&ty).clone();
        Ok(match function {
            Types::Like => Val::Pattern(Test::Like(ty).into()),
            Types::Element => Val::Type(element()),
            Types::Shape => Val::of_ints(shape_of(&ty)?),
            Types::Rank => Val::Int(shape_of(&ty)?.len() as i64),
            Types::Count => {
                Val::Int(if ty.element().is_some() { count_of(&ty).unwrap_or(DYNAMIC) } else { 1 })
            }
            Types::Width => Val::Int(width_of(&element()).ok_or("the type has no width")?),
            Types::Strides => strides_of(&ty)?.0,
            Types::Offset => strides_of(&ty)?.1,
            Types::Complex => {
                require(holds(class::COMPLEX, &ty), "no complex number has such parts")?;
                Val::Type(Type::new(TypeKind::Complex(ty)))
            }
            Types::Unranked => Val::Type(Type::new(match ty.kind().clone() {
                TypeKind::Tensor { element, .. } => TypeKind::Tensor { dims: None, element, encoding: None },
                TypeKind::MemRef { element, space, .. } => {
                    TypeKind::MemRef { dims: None, element, layout: None, space }
                }
                _ => return Err("only tensors and memrefs can be unranked".into()),
            })),
            Types::WithElement => {
                let element = self.type_of(last)?;
                require(
                    ty.element().is_none() || holds(class_of(&ty), &element),
                    "the container cannot hold that",
                )?;
                Val::Type(ty.with_element(element))
            }
            Types::WithShape => {
                let space = attribute_of(&ty, Types::Space);
                Val::Type(
                    self.container(class_of(&ty), &[last.clone(), Val::Type(element()), Val::Absent, space])?,
                )
            }
            _ => attribute_of(&ty, function),
        })
    }

    /// From a shape, an element, and the container's attributes.
    fn container(&mut self, container: u16, arguments: &[Val]) -> Attempt<Type> {
        let element = self.type_of(&arguments[1])?;
        let mut attr = |at: usize| match arguments.get(at) {
            None | Some(Val::Absent) => Attempt::Ok(None),
            Some(val) => Ok(Some(Attr::from(self.text(val)?))),
        };
        shaped(container, Some(arguments[0].ints()?), element, attr(2)?, attr(3)?)
    }

    /// One side of a function type; of a region, its arguments or what its last op takes.
    fn signature(&mut self, of: &Val, inputs: bool) -> Attempt<Val> {
        let types = if let Val::Region(region) = of {
            let values = match inputs {
                true => region.blocks.first().map(|block| &block.arguments),
                false => region.blocks.last().and_then(|block| block.ops.last()).map(|op| &op.operands),
            };
            values.into_iter().flatten().map(|&value| self.draft().program.type_of(value).clone()).collect()
        } else {
            match self.type_of(of)?.kind() {
                TypeKind::Function { inputs: types, .. } if inputs => types.clone(),
                TypeKind::Function { results, .. } => results.clone(),
                _ => return Err("a function type or a region is needed".into()),
            }
        };
        Ok(types.into_iter().map(Val::Type).collect())
    }
}
