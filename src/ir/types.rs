//! The types of a function's values, with the data layout applied.

use std::ops::Index;

use super::id;

id!(TypeId);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// At most [`super::MAX_WIDTH`] bits.
    Integer(u32),
    /// A pointer whose index has at most [`super::MAX_WIDTH`] bits.
    Pointer {
        space: u32,
        index_width: u32,
    },
    Array {
        element: TypeId,
        length: u64,
    },
    /// Each member's offset in bytes, and its type.
    Struct(Vec<(u64, TypeId)>),
    /// A fixed number of integers, of so many bits each.
    Vector {
        width: u32,
        length: u32,
    },
    Float,
    /// Other vectors, and everything else that address arithmetic does not look into.
    Other,
}

#[derive(Clone, Debug)]
pub struct Type {
    pub shape: Shape,
    /// The distance between array elements. Scalable and unsized types have none.
    pub bytes: Option<u64>,
}

#[derive(Clone, Debug, Default)]
pub struct Types(Vec<Type>);

impl Types {
    pub fn add(&mut self, ty: Type) -> TypeId {
        self.0.push(ty);
        TypeId::new(self.0.len() - 1)
    }

    /// The integer type of `width` bits, added if the function has none.
    pub fn integer(&mut self, width: u32) -> TypeId {
        let shape = Shape::Integer(width);
        match self.0.iter().position(|ty| ty.shape == shape) {
            Some(index) => TypeId::new(index),
            None => self
                .add(Type { shape, bytes: Some(u64::from(width.div_ceil(8).next_power_of_two())) }),
        }
    }

    /// The width at which arithmetic on this type wraps: for a pointer, that of its index.
    pub fn width(&self, ty: TypeId) -> Option<u32> {
        match self[ty].shape {
            Shape::Integer(width) | Shape::Pointer { index_width: width, .. } => Some(width),
            _ => None,
        }
    }

    /// The width of a vector's elements, and their number.
    pub fn vector(&self, ty: TypeId) -> Option<(u32, u32)> {
        match self[ty].shape {
            Shape::Vector { width, length } => Some((width, length)),
            _ => None,
        }
    }

    pub fn space(&self, ty: TypeId) -> Option<u32> {
        match self[ty].shape {
            Shape::Pointer { space, .. } => Some(space),
            _ => None,
        }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.0[id.index()]
    }
}
